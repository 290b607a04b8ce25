package load

import "time"

// A LearnRequest names a file by its absolute path. The plugin tells its format.
type LearnRequest struct {
	File string
	// Templates are the routes that paths are folded into, as in "GET /orders/{id}".
	Templates []string
	// Words has texts, such as the names of tables, whose words are no values. A guessed route may keep them.
	Words []string
}

// Traffic is what a file records.
type Traffic struct {
	// Format is a word, such as "nginx" or "har".
	Format string
	// Routes has the most requested first. Of thousands, the rarest are only counted in Requests.
	Routes []Route
	// Requests counts those that were read, over Span, which is 0 where the file has no times.
	Requests int64
	Span     time.Duration
	// Unreadable counts the lines or entries that were not, and FirstUnreadable is the number of the first.
	Unreadable      int64
	FirstUnreadable int64
	// LeftOut counts those that were not the application's: another host's, static assets, and refusals of a path that no template fits.
	LeftOut int64
}

// A Route is a method and a path's template.
type Route struct {
	Name  string
	Count int64
	// Guessed says that none of the Templates fitted, so that what looked like a value in its path was made one.
	Guessed bool
	// Streams says that most of its answers were WebSocket upgrades or streams of events.
	Streams bool
}
