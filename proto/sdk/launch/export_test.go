package launch

import "context"

// StartWith lets a test ask for mutual TLS, as Windows does.
func StartWith(ctx context.Context, opts Options, mutualTLS bool) (*Process, error) {
	return start(ctx, opts, mutualTLS)
}

// Address is where a plugin listens.
func Address(p *Process) string {
	address, _ := p.client.Start() // it has started, so this only reports
	return address.String()
}
