package verdict

// Frictions are the places where an exploration found that the application costs effort. No verdict rests on them.
type Frictions struct {
	Items     []Friction `json:"items"`
	Total     int        `json:"total"`
	Truncated bool       `json:"truncated"`
}

// A Friction is one, however often it was met.
type Friction struct {
	Kind string `json:"kind"`
	// Page is a path template. Control is a role and a name.
	Page    string   `json:"page"`
	Control string   `json:"control,omitempty"`
	What    string   `json:"what"`
	Goals   []string `json:"goals"`
}
