extension Collection<String> {
  /// "a, b and 7 more".
  package func listing(atMost limit: Int) -> String {
    prefix(limit).joined(separator: ", ") + (count > limit ? " and \((count - limit).grouped) more" : "")
  }
}
