"""The one front door. Programs, the app and the command line all ask a `Model`."""

from mpcn.api.backtesting import backtest
from mpcn.api.explanation import Explanation
from mpcn.api.model import Model, load
from mpcn.api.training import inspect, study, train
from mpcn.api.updating import update
from mpcn.explain.candidates import OTHERS_TRIED, Candidate
from mpcn.explain.output import Output
from mpcn.explain.parts import Entry, noticeable
from mpcn.explain.rating.removal import LARGEST_SET
from mpcn.explain.reason import Reason
from mpcn.explain.recommend import Recommendation
from mpcn.explain.review import Edit, NewReview, Review
from mpcn.explain.similar import Similar
from mpcn.explain.temperature import DRAWS, STOPS
from mpcn.themes.finder import CANDIDATE_USERS
from mpcn.themes.network import PARTNERS

__all__ = [
    "CANDIDATE_USERS", "DRAWS", "LARGEST_SET", "OTHERS_TRIED", "PARTNERS", "STOPS",
    "Candidate", "Edit", "Entry", "Explanation", "Model", "NewReview", "Output", "Reason", "Recommendation", "Review",
    "Similar",
    "backtest", "inspect", "load", "noticeable", "study", "train", "update",
]  # fmt: skip
