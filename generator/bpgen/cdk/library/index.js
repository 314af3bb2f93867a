// Builds bpgen's stacks from CDKTF constructs. stacks.py calls these methods through jsii, and
// the .jsii file beside this one declares their signatures.

const { GcsBackend, TerraformHclModule, TerraformStack } = require("cdktf");

exports.Stacks = class Stacks {
  /** Adds the constructs in `description`, the JSON of `terraform.synth.describe`, to a stack. */
  static populate(stack, description) {
    const { backend, modules, overrides } = JSON.parse(description, revive);
    if (backend) {
      new GcsBackend(stack, backend);
    }
    for (const [block, content] of Object.entries(overrides)) {
      stack.addOverride(block, content);
    }
    for (const [name, call] of Object.entries(modules)) {
      new TerraformHclModule(stack, name, { ...call, skipAssetCreationFromLocalModules: true });
    }
  }

  /** Returns the Terraform JSON of a new stack, which it then removes to free the memory. */
  static synthesize(app, description) {
    const stack = new TerraformStack(app, "root");
    Stacks.populate(stack, description);
    const config = stack.toTerraform();
    app.node.tryRemoveChild(stack.node.id);
    return JSON.stringify(config);
  }
};

function revive(key, value) {
  // CDKTF's deep merge would write this key's contents into every object in the process.
  if (key === "__proto__") {
    throw new Error("a key cannot be named __proto__");
  }
  return value ?? undefined; // CDKTF leaves out undefined values, but writes nulls
}
