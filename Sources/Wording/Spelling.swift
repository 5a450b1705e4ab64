/// Finds the name that someone meant to type.
package enum Spelling {
  private static let namesListed = 10

  /// The closest candidate, if it is close enough to be a slip of the hand. The first wins a tie.
  package static func nearest(to name: String, among candidates: some Sequence<String>) -> String? {
    let typed = Array(name.lowercased())
    var best: String?
    // About one edit in three characters, and never so many that the whole name could be replaced.
    var allowance = min((typed.count + 2) / 3, 4, typed.count - 1)
    for candidate in candidates {
      let letters = Array(candidate.lowercased())
      guard abs(letters.count - typed.count) <= allowance else { continue }
      let edits = distance(from: typed, to: letters)
      if edits <= allowance {
        best = candidate
        allowance = edits - 1
      }
    }
    return best
  }

  /// The hint line for an unknown name: the nearest valid one, or else what there is to choose from.
  package static func hint(for name: String, among candidates: [String]) -> Advice {
    if let nearest = nearest(to: name, among: candidates) { return "did you mean `\(nearest)`?" }
    guard !candidates.isEmpty else { return "there are none to choose from" }
    let listed = candidates.prefix(namesListed).map { "`\($0)`" }.joined(separator: ", ")
    let others = candidates.count - namesListed
    return "choose from \(listed)" + (others > 0 ? " and \(others) more" : "")
  }

  /// Counts insertions, deletions, substitutions and swaps of neighbours.
  private static func distance(from source: [Character], to target: [Character]) -> Int {
    var beforePrevious: [Int] = []
    var previous = Array(0...target.count)
    for (i, letter) in source.enumerated() {
      var current = [i + 1]
      for (j, other) in target.enumerated() {
        var edits = min(previous[j + 1] + 1, current[j] + 1, previous[j] + (letter == other ? 0 : 1))
        if i > 0, j > 0, letter == target[j - 1], source[i - 1] == other {
          edits = min(edits, beforePrevious[j - 1] + 1)
        }
        current.append(edits)
      }
      beforePrevious = previous
      previous = current
    }
    return previous[target.count]
  }
}
