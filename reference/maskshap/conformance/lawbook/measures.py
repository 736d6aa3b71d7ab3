from maskshap.conformance.operations.distortion_rate import moved_share as moved_share
from maskshap.conformance.operations.distortion_rate import unmasked as unmasked
from maskshap.conformance.operations.spearman import both_vary as both_vary
