from .comparison import Comparison as Comparison
from .comparison import compare as compare
from .comparison import report_comparison as report_comparison
from .design.experiment import Experiment as Experiment
from .design.family import Family as Family
from .reports.run_page import report_run as report_run
