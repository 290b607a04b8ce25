package load

import "time"

// A LearnRequest names a file by its absolute path. The plugin tells its format.
type LearnRequest struct {
	File string
	// Templates are the routes that paths are folded into, as in "GET /orders/{id}".
	Templates []string
}

// Traffic is what a file records.
type Traffic struct {
	// Format is a word, such as "nginx" or "har".
	Format string
	// Routes has the most requested first.
	Routes []Route
	// Requests counts those that were read, over Span, which is 0 where the file has no times.
	Requests int64
	Span     time.Duration
	// Unreadable counts the lines or entries that were not, and FirstUnreadable is the number of the first.
	Unreadable      int64
	FirstUnreadable int64
}

// A Route is a method and a path's template.
type Route struct {
	Name  string
	Count int64
	// Guessed says that none of the Templates fitted, so that what looked like a value in its path was made one.
	Guessed bool
}
