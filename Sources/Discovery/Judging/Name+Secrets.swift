// What a name says of secrets, beyond the term that it ends in.
extension Name {
  /// Whether random values under this name, in that table, would be credentials.
  func suggestsSecret(in table: Name) -> Bool {
    guard let last = singularWords.last, !Vocabulary.descriptors.contains(last), !isOfDerivedValue,
      Vocabulary.harmlessKeys.isDisjoint(with: words)
    else { return false }
    if hasWord(in: Vocabulary.secrets) { return true }
    // Many things have a key or a code. A key with a name of its own is mostly a service's.
    if words.count > 1, words.contains("key") { return true }
    if words == ["key"] { return !table.hasWord(in: Vocabulary.harmlessKeys.union(Vocabulary.storedFiles)) }
    return Vocabulary.codes.contains(last) && (hasWord(in: Vocabulary.signIns) || table.isAboutSigningIn)
  }

  /// Whether a long random value under this name, in that table, would open a session or hold one.
  func suggestsPass(in table: Name) -> Bool {
    if ["sessionid", "sessid", "sid"].contains(joined) { return true }
    guard !isOfDerivedValue, Vocabulary.harmlessKeys.isDisjoint(with: words) else { return false }
    if words == ["id"] { return table.singularWords.last == "session" }
    return words.last.map(Vocabulary.descriptors.contains) == false
      && (hasWord(in: Vocabulary.signIns) || table.singularWords.last == "session")
  }

  /// A first word may be only the application's prefix for its tables.
  var isAboutSigningIn: Bool {
    hasWord(in: Vocabulary.signIns.subtracting(["api", "access"]))
      || joined.contains(/share(?!d)|accesscode|session|invit|token/)
  }

  /// Whether a URL under this name is one that is posted to.
  func suggestsWebhook(in table: Name) -> Bool {
    joined.contains("hook") || (table.joined.contains("hook") && hasWord(in: ["url", "uri", "endpoint", "target"]))
  }

  /// What a value is, if this is its name in a document or in a table of settings.
  func kind(asLabelOf value: SampledText, amongMoney: Bool = false) -> DataKind? {
    guard !value.isPasswordHash, value.sealedBy == nil, words.first.map(Vocabulary.questions.contains) == false else {
      return nil
    }
    if value.isCredential || (value.isRandom && suggestsSecret(in: Name(""))) { return .token }
    if words.last == "name", value.isPersonsName { return .name }
    guard let sense = meaning(in: Vocabulary.columns)?.meaning, let kind = sense.kind else { return nil }
    if kind == .amount { return amongMoney && value.isNumber ? kind : nil }
    guard sense.topics.isEmpty else { return nil }
    if kind.isSecret { return value.bytes.count >= 6 && !value.isNumber && !value.isProse ? kind : nil }
    // `addr:street` is a name with a prefix.
    if kind == .address && !value.bytes.contains(32) { return nil }
    // A setting that is named for email says how to send it, unless it has an address.
    return [.email, .note].contains(kind) && value.kind != .email ? nil : kind
  }

  /// An application finds a row by the token that it is shown. Its own keys and seeds, it only reads.
  var suggestsSearch: Bool {
    hasWord(in: ["token", "key", "code", "apikey"]) && !hasWord(in: Vocabulary.unsearchedSecrets)
  }

  /// Whether it says that the value is a hash or ciphertext.
  var isOfDerivedValue: Bool { hasWord(in: Vocabulary.digests) || hasWord(in: Vocabulary.ciphertexts) }

  /// Core Data's names, and those that Postgres has folded, are one word, which may end in a longer term.
  func hasWord(in terms: Set<String>) -> Bool {
    !terms.isDisjoint(with: words + singularWords)
      || singularWords.contains { word in terms.contains { $0.count >= 5 && word.hasSuffix($0) } }
  }

  private var singularWords: [String] {
    words.map { $0.hasSuffix("s") && !$0.hasSuffix("ss") && !$0.hasSuffix("us") ? String($0.dropLast()) : $0 }
  }
}
