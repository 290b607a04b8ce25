package diagnose

// checkModel calls no model, which would cost money. One that cannot be used blocks nothing, since exploration goes on without it.
func (v *visit) checkModel() {
	switch d := v.Host.Model().Describe(); {
	case d.Problem != nil:
		v.add("model", Warn, d.Problem.Next, "%s", d.Problem.Detail)
	case d.Endpoint != nil:
		v.add("model", OK, "", "%s, with %s", d.Endpoint, d.Cap)
		v.skip("the model's answer", "that is a billed call, which `greenroom model verify` makes")
	case v.Workspace != nil && len(v.Services) > 0:
		v.add("model", OK, "", "none is set, so the deterministic planner explores")
	}
}
