"""A study: its settings, running, stored rows, results, estimate and exports."""
