"""The job that crowdpop shares with RecTools: load a test file and saved lists, and score them.

Prints the seconds that it takes, imports left out.
"""

import sys
import time

import pandas as pd
from rectools import Columns
from rectools.metrics import MAP, MRR, NDCG, Precision, Recall, calc_metrics

METRICS = {kind.__name__: kind(10) for kind in (Precision, Recall, NDCG, MAP, MRR)}

start = time.perf_counter()
test = pd.read_csv(sys.argv[1], header=0, names=Columns.Interactions)
lists = pd.read_csv(sys.argv[2], header=0, names=[Columns.User, Columns.Item, Columns.Rank])
calc_metrics(METRICS, lists, test[test[Columns.Weight] >= 4])
print(time.perf_counter() - start)
