package chain

import "fmt"

// An Obstacle keeps a chain from being flat. Why is a clause, and Fix a sentence.
type Obstacle struct{ Node, Why, Fix string }

func (o *Obstacle) Error() string { return fmt.Sprintf("at the node %s, %s", o.Node, o.Why) }

// obstacle says what keeps an op from being flat. following is the place after its own.
func (o *op) obstacle(following int) (why, fix string) {
	const apart = "Write a chain for each way through, and list them all in load.scenarios."
	switch {
	case o.Kind == KindBranch, o.Kind == KindChain && o.When != "":
		return "it branches", apart
	case o.Kind == KindLoop:
		return "it loops", "Write out the passes, as nodes or as calls of one chain."
	case o.next != following, o.onError != following:
		return "it jumps to another node", apart
	case o.call == nil:
	case o.Until != "":
		return "it polls", "Wait a number of seconds, and then send the request once."
	case o.call.HasHooks():
		return "a hook runs with its request", "Use extract and expect in the hook's place."
	case o.call.Request.MaxEvents > 0, o.call.Endpoint != nil && o.call.Endpoint.Endpoint.Streams:
		return "its answer is a stream", "Leave the node out of the chain that is run for load."
	}
	return "", ""
}
