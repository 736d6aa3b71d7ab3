"""The operations that can be verified. Each is defined in the file of its name, as `OPERATION`."""

from importlib import import_module

from maskshap import checks
from maskshap.conformance.operation import Operation

NAMES = (
    "microaggregation",
    "mdav",
    "mondrian",
    "mixed_mdav",
    "laplace_noise",
    "gaussian_noise",
    "pram",
    "rank_swap",
    "private_query",
    "private_table",
    "svd",
    "pca",
    "nmf",
    "shapley_values",
    "sampled_kernel_shap",
    "baseline_shap",
    "interventional_shap",
    "tree_path_shap",
    "shap_interactions",
    "sse",
    "information_loss",
    "linkage",
    "smallest_class",
    "l_diversity",
    "t_closeness",
    "comparisons",
    "distortion_rate",
    "irregularity",
    "spearman",
)


def find_operation(name: str) -> Operation:
    module = import_module(f"{__name__}.{checks.find(name, NAMES, 'operation')}")
    operation: Operation = module.OPERATION
    return operation


def all_operations() -> dict[str, Operation]:
    return {name: find_operation(name) for name in NAMES}
