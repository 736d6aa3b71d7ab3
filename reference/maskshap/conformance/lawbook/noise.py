from maskshap.conformance.shared.chance import ENOUGH as ENOUGH
from maskshap.conformance.shared.chance import LONG as LONG
from maskshap.conformance.shared.noise import independence as independence
from maskshap.conformance.shared.noise import is_long as is_long
from maskshap.conformance.shared.noise import right_scale as right_scale
from maskshap.conformance.shared.noise import right_shape as right_shape
from maskshap.conformance.shared.noise import zero_mean as zero_mean
