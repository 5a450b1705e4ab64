import Wording

// `subject` names the setting in errors.
extension Located<String> {
  /// Throws unless it can stand for a name or a path.
  package func checked(as subject: String) throws(PolicyError) -> Located<String> {
    guard !value.allSatisfy(\.isWhitespace) else {
      throw PolicyError("\(subject) is empty", hint: "fill it in, or remove it", at: location)
    }
    // C libraries would stop reading at the NUL, and act on another name or condition.
    guard !value.utf8.contains(0) else {
      throw PolicyError("\(subject) holds a NUL character", hint: "remove the `\\0`", at: location)
    }
    return self
  }

  package func checkedCondition(as subject: String) throws(PolicyError) -> Located<String> {
    if let lookalike = Lookalike.first(inSQL: value) { throw lookalike.error(at: location) }
    return try checked(as: subject)
  }
}

extension [Located<String>] {
  package func refuseRepeats(in owner: String, hint: Advice) throws(PolicyError) {
    var seen: Set<String> = []
    for name in self where !seen.insert(name.value).inserted {
      throw PolicyError("\(name.value.quotedForMessage) is repeated in \(owner)", hint: hint, at: name.location)
    }
  }
}

extension PolicyError {
  package init(_ subject: String, outside range: ClosedRange<Int>, at location: SourceLocation?) {
    self.init(
      "\(subject) must be a whole number from \(range.lowerBound) to \(range.upperBound)",
      hint: "write it in digits, with no comma or unit", at: location)
  }
}
