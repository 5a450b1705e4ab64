extension String {
  /// Quoted if a shell would need it.
  package var shellWord: String {
    let isPlain = allSatisfy { $0.isLetter || $0.isNumber || "_.-/".contains($0) }
    return isPlain ? self : "'\(split(separator: "'", omittingEmptySubsequences: false).joined(separator: #"'\''"#))'"
  }
}
