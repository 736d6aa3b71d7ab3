from .checks import InputError as InputError
from .conformance import Verdict as Verdict
from .conformance import laws as laws
from .conformance import verify as verify
from .explaining import Explanation as Explanation
from .explaining import explain as explain
from .explaining import shapley_values as shapley_values
from .maskings.grouping import mdav as mdav
from .maskings.grouping import mondrian as mondrian
from .maskings.grouping import refined_mdav as refined_mdav
from .maskings.low_rank import nmf as nmf
from .maskings.low_rank import pca as pca
from .maskings.low_rank import svd as svd
from .maskings.noise import gaussian_noise as gaussian_noise
from .maskings.noise import laplace_noise as laplace_noise
from .maskings.restoring import restore_covariance as restore_covariance
from .measures.drift import Drift as Drift
from .measures.drift import compare as compare
from .measures.loss import information_loss as information_loss
from .risk.nearest_row import Risk as Risk
from .risk.nearest_row import disclosure_risk as disclosure_risk
from .study.results import Study as Study
from .tables import read_table as read_table
from .workflows.study import run_study as run_study

__version__: str
