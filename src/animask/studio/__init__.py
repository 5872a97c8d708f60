"""The local web app. It keeps its state in one folder, and does its work through the Python API."""
