"""Remove private variables that are written but never read."""

import optpy
from optpy import ir


@optpy.module_pass("unread-globals")
def run(module: ir.Module, context: optpy.Context) -> bool:
    local = [variable for variable in module.variables if variable.has_local_linkage]
    unread = [variable for variable in local if all(map(only_writes, variable.uses))]
    stores = [use.user for variable in unread for use in variable.uses]
    for store in stores:
        context.remark("Unread", store, "removed ", store)
        context.count("stores removed")
        store.erase()
    return bool(stores)


def only_writes(use: ir.Use) -> bool:
    # `store ptr @g, ptr %p` is a store too, but it hands the address to others.
    store = use.user
    return isinstance(store, ir.Store) and use.index == ir.Store.ADDRESS and store.is_plain
