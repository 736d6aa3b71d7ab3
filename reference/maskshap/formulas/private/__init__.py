"""The steps of a differentially private release. They are not from the two papers.

"CKS" is Canonne, Kamath and Steinke, arXiv 2004.00010.
"""
