// What people are called, and what they write.
extension SampledText {
  private static let firstPerson = Vocabulary.set("i i'm i've i'll my me")

  /// Two or three words with capitals. Firms and places look the same, so the column's name has to agree.
  var mayBePersonsName: Bool {
    let words = bytes.split(separator: 32)
    return (2...3).contains(words.count)
      && words.allSatisfy { word in
        word.first.map { $0.isCapital || $0 >= 128 } == true
          && word.allSatisfy { $0.isWordByte(or: "-'.") && !$0.isDigit }
      }
  }

  var isPersonsName: Bool { mayBePersonsName && GivenNames.common.contains(String(text.prefix { $0 != " " })) }

  /// Names and titles have capitals, and sentences mostly do not.
  var isProse: Bool { bytes.split(separator: 32).count { $0.allSatisfy { $0.isLetter && !$0.isCapital } } >= 4 }

  /// Somebody's own words, as a description of a product or an error is not.
  var isFirstPerson: Bool {
    isProse && (isLetter || text.split(separator: " ").contains { Self.firstPerson.contains(String($0)) })
  }

  /// A template has a placeholder for the name.
  private var isLetter: Bool {
    String(decoding: bytes.prefix(60), as: UTF8.self).contains(/^(<\w+>)*(Hi|Hello|Dear) \p{Lu}/)
  }
}
