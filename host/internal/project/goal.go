package project

// A Goal is something to reach with no script.
type Goal struct {
	Persona string `json:"persona,omitempty" doc:"Who tries. Default: someone who has not signed in."`
	Goal    string `json:"goal" min:"1" max:"500" doc:"What they want, in a few words."`
	Until   string `json:"until" min:"1" max:"500" doc:"The text that shows that they have it."`
}
