extension Sequence where Element: Equatable {
  /// In order, without repeats. For short lists.
  package func uniqued() -> [Element] { reduce(into: []) { if !$0.contains($1) { $0.append($1) } } }
}
