"""Run the manage.py named first, and let browsers keep its files. Asking again for 50 is much of a page's cost."""

import runpy
import sys

from camp_site import settings

settings.SERVESTATIC_MAX_AGE = 3600
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
