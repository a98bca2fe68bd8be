"""The public names. Programs, the app and the command line all ask a `Model`."""

from mpcn.api.explanation import Explanation as Explanation
from mpcn.api.model import Model as Model
from mpcn.api.model import load as load
from mpcn.api.runs import inspect as inspect
from mpcn.api.runs import study as study
from mpcn.api.runs import train as train
from mpcn.api.runs import update as update
from mpcn.data.review import Edit as Edit
from mpcn.data.review import NewReview as NewReview
from mpcn.guided.network import Network as Network
from mpcn.research.backtest import backtest as backtest
