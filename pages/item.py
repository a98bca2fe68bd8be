"""What an item is praised and criticised for."""

from mpcn.data.sides import ITEM
from mpcn.ui import selection, show

chosen = selection.current()
found = chosen.model.themes(item=chosen.item)
show.title(show.name(ITEM, found.name), generated=chosen.model.planted is not None)
for title, group in (("Praised", found.praised), ("Criticised", found.criticised)):
    show.table([{title: one.name, "Reviews": one.reviews} for one in group], title)
