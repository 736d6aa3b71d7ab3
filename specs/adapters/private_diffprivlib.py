"""maskshap verify private_query -- python private_diffprivlib.py histogram"""

from diffprivlib import BudgetAccountant, tools
from serving import serve

# Each call has its own accountant: the default one keeps every call, and so gets ever slower.


def histogram(data, epsilon, delta):
    return tools.histogram(data[:, 0], epsilon, range=(0, 1), accountant=BudgetAccountant())[0]


def total(data, epsilon, delta):
    return tools.nansum(data[:, 0], epsilon, bounds=(0, 1), accountant=BudgetAccountant())


def mean(data, epsilon, delta):
    return tools.nanmean(data[:, 0], epsilon, bounds=(0, 1), accountant=BudgetAccountant())


def mean_without_bounds(data, epsilon, delta):
    return tools.mean(data[:, 0], epsilon, accountant=BudgetAccountant())


serve(histogram, total, mean, mean_without_bounds)
