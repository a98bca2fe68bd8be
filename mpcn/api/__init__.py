"""The one front door. Programs, the app and the command line all ask a `Model`."""

from mpcn.api.model import Model, load
from mpcn.api.training import inspect, study, train
from mpcn.api.updating import update
from mpcn.explain.edits import Edit, NewReview
from mpcn.explain.explanation import Explanation

__all__ = ["Edit", "Explanation", "Model", "NewReview", "inspect", "load", "study", "train", "update"]
