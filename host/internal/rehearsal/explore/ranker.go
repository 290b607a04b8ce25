package explore

import "context"

// A Ranker is the default Planner. The same seed and situation give the same choice.
type Ranker struct{ Seed uint64 }

// Choose takes the first offer that has not been tried.
func (r Ranker) Choose(_ context.Context, s *Situation) (Choice, error) {
	for i, offer := range s.Offers {
		if offer.Tries == 0 {
			return Choice{Offer: i}, nil
		}
	}
	return Choice{GiveUp: true}, nil
}
