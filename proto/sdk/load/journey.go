package load

// A Journey is what one arrival sends: one request of a mix, or the steps of a scenario in order.
type Journey struct {
	Name string
	// Weight is its share of the arrivals, against the others'.
	Weight float64
	Steps  []Step
	// Script is a scenario's. It says when each step goes, what is put in its one request, and what follows a failure.
	Script *Script
}

// A Step sends one request. The first that fails ends its journey.
type Step struct {
	// Route is what it is counted under, as in "GET /orders/{id}".
	Route string
	// Target is a place among the plan's.
	Target int
	// Requests are alike but for their values and senders. One of them is sent.
	Requests []Request
	// Statuses are those that are no error. With none, that is any below 400.
	Statuses []int
}

// A Request is as it goes on the wire, with its credential.
type Request struct {
	Method string
	// Path has the query too.
	Path string
	// Headers has Host.
	Headers []Header
	Body    []byte
}

// A Header is one line of a request's.
type Header struct {
	Name  string
	Value string
}
