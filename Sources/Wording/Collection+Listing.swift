extension Collection<String> {
  /// "a, b, and 7 more".
  package func listing(atMost limit: Int) -> String {
    (prefix(limit) + (count > limit ? ["and \((count - limit).grouped) more"] : [])).joined(separator: ", ")
  }
}
