import StoreAPI

extension String {
  /// SQL that Postgres has printed, in a form that it prints the same way again once it has read it.
  ///
  /// `x IN ('a', 'b')` on a varchar is printed with a cast of the whole array, which reading moves onto each element.
  /// Without that cast, Postgres puts it back where it was.
  var stableWhenReparsed: String {
    let tokens = SQLText.tokens(of: self)
    func spells(_ words: [String], at start: Int) -> Bool {
      start + words.count <= tokens.count && zip(tokens[start...], words).allSatisfy { $0.matches($1) }
    }
    var bytes = Array(utf8)
    for start in tokens.indices.reversed() where tokens[start].matches("any") || tokens[start].matches("all") {
      guard spells(["(", "(", "array", "["], at: start + 1),
        let end = tokens[(start + 5)...].firstIndex(where: { $0.matches("[") || $0.matches("]") }),
        spells(["]", ")", ":", ":", "text", "[", "]", ")"], at: end), tokens[end - 1].matches("varying")
      else { continue }
      bytes.removeSubrange(tokens[end + 2].range.lowerBound..<tokens[end + 6].range.upperBound)
    }
    return String(decoding: bytes, as: UTF8.self)
  }
}
