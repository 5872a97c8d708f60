import subprocess
import sys


def test_the_help_loads_no_library():
    check = (
        "import sys; from animask.cli.main import status_of; status_of(['--help']); "
        "assert 'cyclopts' not in sys.modules; status_of(['run', '--help']); "
        "assert not {'pydantic', 'numpy', 'jinja2'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", check], check=True, capture_output=True)
