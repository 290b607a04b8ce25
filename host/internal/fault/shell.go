package fault

import "strings"

// ForAPerson is ForTheShell for someone who need ask nobody.
func ForAPerson(next string) string {
	return ForTheShell(strings.Replace(next, "Ask a person to run", "Run", 1))
}

// ForTheShell rewords a next step that names a tool, for someone who has commands instead.
func ForTheShell(next string) string {
	return strings.NewReplacer(
		"`list_endpoints`", "`greenroom endpoints`", "list_endpoints", "`greenroom endpoints`",
		"Call `describe_endpoint`", "Run `greenroom describe`", "`list_environments`", "`greenroom env`",
		"`get_history`", "`greenroom history`", "get_history", "`greenroom history`", "list_providers", "that list",
		"list_senders, with includeOrgs", "`greenroom auth --orgs`", "list_senders", "`greenroom auth`", "list_auth_providers", "that list",
		"`list_requests`", "`greenroom test --list`", "list_chains", "`greenroom test --list`", "Call `run_chain`", "Run `greenroom test`",
		"Call `prepare_golden`, to refresh or to pull one", "Run `greenroom golden refresh` or `greenroom golden pull`", "Call prepare_golden", "Run `greenroom golden refresh`",
		"`inspect_goldens`", "`greenroom golden`", "remove_old_goldens", "`greenroom golden prune`", "inspect_data_masking with verify", "`greenroom mask verify`",
		"Call `start_environment`", "Run `greenroom up`", "`start_environment`", "`greenroom up`", "Call `check_prerequisites`", "Run `greenroom doctor`",
		"Call `teardown_environment`", "Run `greenroom down`", "call `teardown_environment`", "run `greenroom down`", "Call `read_service_logs` with service", "See `greenroom logs` for", "Call `read_service_logs`", "Run `greenroom logs`",
		"`rehearse_change`", "`greenroom ci`", "`inspect_egress_firewall`", "`greenroom egress`", "Call `rehearse_migration_safety`", "Run `greenroom migrations`",
		"`list_webhook_events` shows an event's payload", "`greenroom webhook PROVIDER EVENT --show` prints its payload", "Call `list_webhook_events`", "Run `greenroom webhook`",
		"Call `read_captured_messages`", "Run `greenroom messages`",
		"the argument named in `field`", "that argument", "call again", "try again",
	).Replace(next)
}
