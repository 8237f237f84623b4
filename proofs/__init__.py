"""The claims of the paper and the poster, in their order: each quotation, then its formal goals.

`crowdpop verify` decides these very declarations, and `pytest` attacks them by counting. A claim
with no source is in neither document. The claims about experiments need data, and are in
crowdpop/claims/empirical.py.
"""
