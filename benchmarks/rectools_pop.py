"""The job that crowdpop shares with RecTools: load, then five folds of positive popularity.

Prints the seconds that it takes, imports left out.
"""

import sys
import time

import numpy as np
import pandas as pd
from rectools import Columns
from rectools.dataset import Dataset
from rectools.metrics import NDCG, Precision, calc_metrics
from rectools.models import PopularModel

METRICS = {"P@1": Precision(1), "P@10": Precision(10), "nDCG@10": NDCG(10)}

start = time.perf_counter()
ratings = pd.read_csv(sys.argv[1], header=0, names=Columns.Interactions)
ratings[Columns.Weight] = (ratings[Columns.Weight] >= 4).astype(float)
fold = np.random.default_rng(0).integers(5, size=len(ratings))
for held_out in range(5):
    training, test = ratings[fold != held_out], ratings[fold == held_out]
    dataset = Dataset.construct(training)
    model = PopularModel(popularity="sum_weight").fit(dataset)
    lists = model.recommend(training[Columns.User].unique(), dataset, k=10, filter_viewed=True)
    calc_metrics(METRICS, lists, test[test[Columns.Weight] > 0])
print(time.perf_counter() - start)
