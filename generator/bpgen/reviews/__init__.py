"""Reports what a change does to running clusters.

`plans` reads the change from a Terraform plan, and `blueprints` predicts it offline. Each builds a
`ChangeSet`, which `summarize` turns into the changes of a `Report`. `formats` prints the report,
and `gate` decides whether it passes. The impact of each resource type, module and setting is in
data/.
"""
