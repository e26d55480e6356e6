// The built-in `nearest`: the shorter a provider's route, the better.
fn score(request, candidate) {
    // A provider that has not said where it is comes last.
    -(candidate.metres ?? 1e9)
}
