"""Give each scenario the models that it is scored with.

DVC can depend on all networks only through their parent folder, strays included. This stage
takes the ones that params.yaml names, so no later stage sees anything else that lies there.
"""
