"""Prediction by Bayesian classifiers (Carchrae and Beck 2005, section 5.2)."""

import numpy as np
lazy from sklearn.naive_bayes import BernoulliNB

from lkgym.agents.prediction import Model, Predictor


class Bayes(Predictor):
    """One naive Bayes classifier a member says whether it will end best or behind.

    The features say, for every member and look, whether that member was best then.
    """

    def train(self, costs: np.ndarray, final: np.ndarray) -> Model:
        features, slopes, offsets = _features(costs), [], []
        for wins in _is_best(final).T:
            share = (wins.sum() + 1) / (len(wins) + 2)  # smoothed, for a member that always or never wins
            classifier = BernoulliNB(class_prior=[1 - share, share])
            classifier.partial_fit(features, wins, [False, True])
            # Its log odds are linear in the features, so the model is saved as plain numbers.
            present = np.diff(classifier.feature_log_prob_, axis=0)[0]
            absent = np.diff(np.log1p(-np.exp(classifier.feature_log_prob_)), axis=0)[0]
            slopes.append((present - absent).round(9).tolist())
            offsets.append(round(float(absent.sum() + np.log(share / (1 - share))), 9))
        return {"slopes": slopes, "offsets": offsets}

    def log_odds(self, costs: np.ndarray, model: Model) -> np.ndarray:
        return _features(costs) @ np.array(model["slopes"]).T + model["offsets"]

    def scores(self, costs: np.ndarray, model: Model) -> np.ndarray:
        return self.log_odds(costs, model) <= 0


def _is_best(costs: np.ndarray) -> np.ndarray:
    return costs == costs.min(axis=1, keepdims=True)


def _features(costs: np.ndarray) -> np.ndarray:
    return _is_best(costs[:, :, 1:]).reshape(len(costs), -1).astype(float)
