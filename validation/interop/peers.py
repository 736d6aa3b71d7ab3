"""The peers, and what is known to be wrong with each."""

from dataclasses import dataclass

from validation.interop import findings as known
from validation.interop.findings import Finding


@dataclass(frozen=True)
class Peer:
    package: str
    part: str
    operation: str
    adapter: str  # MODULE:FUNCTION or an R script, in specs/adapters/
    findings: tuple[Finding, ...] = ()
    flags: str = ""


SHAP, PATHS = "interventional_shap", "tree_path_shap"
EVERY_MODEL = "--covers classes --covers categories --covers features"
KERNEL_CLOSE = known.close_values("KernelExplainer")

PEERS = (
    Peer("sdcMicro", "MDAV", "mdav", "sdcmicro.R",
         (known.ONE_COLUMN, known.SENTINEL, known.RAW_SQUARES)),
    Peer("anonypy", "Mondrian", "mondrian", "with_anonypy:mondrian",
         (known.STRICT_CUTS, known.CONSTANT_IN_BETWEEN)),
    Peer("anonypyx", "MDAV", "mdav", "with_anonypyx:mdav", (known.FIRST_ROW, known.ZERO_DEVIATION)),
    Peer("microagg1d", "optimal", "microaggregation", "with_microagg1d:optimal",
         flags="--covers columns=1"),
    Peer("xgboost-cpu", "pred_contribs", PATHS, "with_xgboost:contributions",
         flags=f"--float32 {EVERY_MODEL}"),
    Peer("xgboost-cpu", "pred_interactions", "shap_interactions", "with_xgboost:interactions",
         flags=f"--float32 {EVERY_MODEL}"),
    Peer("lightgbm", "pred_contrib", PATHS, "with_lightgbm:contributions", flags=EVERY_MODEL),
    Peer("shapiq", "Tree", PATHS, "with_shapiq:tree_path", (known.NAN_GOES_RIGHT, known.NO_SPLIT)),
    Peer("woodelf-explainer", "Tree", PATHS, "with_woodelf:explain", flags="--float32"),
    Peer("woodelf-explainer", "Tree, with a background", SHAP, "with_woodelf:explain",
         flags="--float32"),
    Peer("shap", "Tree", PATHS, "with_shap:tree_path", flags="--covers features"),
    Peer("shap", "Tree, interactions", "shap_interactions", "with_shap:tree_interactions"),
    Peer("shap", "Tree, with a background", SHAP, "with_shap:tree_interventional",
         (known.FLOAT32_THRESHOLD, known.FLOAT32_LEAVES)),
    Peer("shap", "Exact", SHAP, "with_shap:exact", (known.close_values("ExactExplainer"),)),
    Peer("shap", "Kernel, `l1_reg=False`", SHAP, "with_shap:kernel", (KERNEL_CLOSE,)),
    Peer("shap", "Kernel, defaults", SHAP, "with_shap:kernel_defaults",
         (KERNEL_CLOSE, known.TEN_FEATURES)),
    Peer("lightshap", "permutation", SHAP, "with_lightshap:permutation"),
    Peer("lightshap", "kernel", SHAP, "with_lightshap:kernel"),
    Peer("scikit-learn", "TruncatedSVD", "svd", "with_sklearn:svd"),
    Peer("scikit-learn", "PCA, full solver", "pca", "with_sklearn:pca"),
    Peer("scikit-learn", "PCA, defaults", "pca", "with_sklearn:pca_defaults",
         (known.COVARIANCE_SOLVER,)),
    Peer("scikit-learn", "NMF", "nmf", "with_sklearn:nmf"),
    Peer("scipy", "spearmanr", "spearman", "with_scipy:spearman"),
    Peer("scipy", "svd", "svd", "with_scipy:svd"),
    Peer("scipy", "laplace", "laplace_noise", "with_scipy:laplace_noise"),
    Peer("scipy", "norm", "gaussian_noise", "with_scipy:gaussian_noise"),
    Peer("opendp", "Laplace", "laplace_noise", "with_opendp:laplace_noise",
         flags="--covers rows=..5001"),
)  # fmt: skip
