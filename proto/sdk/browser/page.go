package browser

// A LookRequest names a session.
type LookRequest struct {
	Session string
}

// A Page is what a person would see of one.
type Page struct {
	URL    string
	Status int
	Title  string
	// Text is cut at 32 KB, and Controls at 500.
	Text     string
	Controls []Control
	// Digest changes with all that a person could notice, but for the focus: the URL, the text, the controls and their states.
	Digest string
	// Settled is false where it was still loading or changing.
	Settled bool
	// Unread says that only its URL and Status could be had.
	Unread bool
	// Requests are those of documents and scripts that were begun since the last Look, up to 100.
	Requests []Request
	// Effects counts what else has happened since then: dialogs, popups, downloads, scrolls and refused requests.
	Effects int
}

// A Control is one that can be seen. They are in the page's order.
type Control struct {
	// Target finds it and no other, with no more parts than that takes. Its Name is "" where the control has none.
	Target Target
	// Type is an input's, such as email. Field is its name in a form, and Autocomplete its hint.
	Type         string
	Field        string
	Autocomplete string
	// Value is the start of what it holds, unless that is a password.
	Value string
	// Link is where it leads, as a whole URL.
	Link    string
	Options []string
	// Form is the same number, from 1, for the controls of one form. Submits says that it sends that form.
	Form    int
	Submits bool
	// Landmark is the role of the one that it is in, such as navigation.
	Landmark string

	Filled   bool
	Checked  bool
	Required bool
	Invalid  bool
	Disabled bool
}
