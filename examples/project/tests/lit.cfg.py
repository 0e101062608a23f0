from optpy.testing import configure

config, lit_config = globals()["config"], globals()["lit_config"]
configure(config, lit_config)
config.name = "project"
config.substitutions.append(("%cleanup", "optpy -passes=dse,globaldce"))
