/// The lowercase words of a table's or a column's name, less any digits.
///
/// The last word says what a name stands for: `billing_email` is an email address, and `email_status` is not.
struct Name {
  /// A shorter term ends too many unrelated words to be looked for inside one.
  private static let shortestEmbeddedTerm = 6

  private(set) var words: [String] = []

  init(_ text: String) {
    let letters = Array(text)
    var word = ""
    for (index, letter) in letters.enumerated() {
      let followsLowercase = index > 0 && letters[index - 1].isLowercase
      let endsAcronym = index + 2 < letters.count && letters[index + 1...index + 2].allSatisfy(\.isLowercase)
      if !letter.isLetter || (letter.isUppercase && (followsLowercase || endsAcronym)), !word.isEmpty {
        words.append(word)
        word = ""
      }
      if letter.isLetter { word += letter.lowercased() }
    }
    if !word.isEmpty { words.append(word) }
  }

  private init(words: [String]) {
    self.words = words
  }

  static func + (left: Name, right: Name) -> Name { Name(words: left.words + right.words) }

  var joined: String { words.joined() }

  /// Itself, and then what is left as each trailing qualifier is taken off.
  var stems: [Name] {
    guard let last = words.last else { return [] }
    if words.count > 1, Vocabulary.qualifiers.contains(last) { return [self] + Name(words: words.dropLast()).stems }
    let tail = Vocabulary.attachedQualifiers.first { last.hasSuffix($0) && last != $0 }
    return [self] + (tail.map { Name(words: words.dropLast() + [String(last.dropLast($0.count))]).stems } ?? [])
  }

  /// Itself, and what it may be the plural of.
  var singulars: [Name] {
    guard let last = words.last else { return [] }
    let forms = [("s", ""), ("es", ""), ("ies", "y")].filter { last.hasSuffix($0.0) }
    return [self] + forms.map { Name(words: words.dropLast() + [last.dropLast($0.count) + $1]) }
  }

  /// The terms that it may end in, longest first, and whole words before parts of one: `ship_address` is no
  /// `ipaddress`. Core Data's names, and those that Postgres has folded, are one word.
  var endings: [String] {
    let starts = Set(words.indices.map { words[..<$0].joined().count })
    let letters = Array(joined)
    let places = letters.indices.suffix(Vocabulary.longestTerm)
    let whole = places.filter { starts.contains($0) || Vocabulary.modifiers.contains(String(letters[..<$0])) }
    let parts = places.filter { letters.count - $0 >= Self.shortestEmbeddedTerm && !whole.contains($0) }
    return (whole + parts).map { String(letters[$0...]) }
  }

  /// What the rows of a table with this name are.
  var topic: Vocabulary.Topic? {
    // These clients are programs.
    if words.contains("oauth") || words.contains("oidc") { return nil }
    return meaning(in: Vocabulary.tables)?.meaning ?? (joined.hasSuffix("mail") ? .writing : nil)
  }

  /// What `terms` has for the longest ending of the longest stem that it knows.
  func meaning<Meaning>(in terms: [String: Meaning]) -> (meaning: Meaning, prefix: String)? {
    for name in stems.flatMap(\.singulars) {
      for ending in name.endings {
        if let meaning = terms[ending] { return (meaning, String(name.joined.dropLast(ending.count))) }
      }
    }
    return nil
  }
}
