extension String {
  /// In double quotes, so that no part of it can be read as syntax.
  package var quotedForYAML: String {
    "\"\(escapingUnprintables(and: ["\"", "\\"]))\""
  }

  /// Bare where every reader of YAML takes it for text, and quoted otherwise.
  package var asYAMLScalar: String {
    let isWord = allSatisfy { $0.isASCII && ($0.isLetter || $0.isNumber || $0 == "_" || $0 == ".") }
    let keywords = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"]
    return isWord && first?.isLetter == true && !keywords.contains(lowercased()) ? self : quotedForYAML
  }

  /// One line, which nothing in the text can end.
  package var asYAMLComment: String { "# " + escapingUnprintables(and: []) }

  private func escapingUnprintables(and special: [Unicode.Scalar]) -> String {
    unicodeScalars.reduce(into: "") { result, scalar in
      switch scalar.properties.generalCategory {
      case .control, .format, .lineSeparator, .paragraphSeparator, .unassigned:
        let digits = String(scalar.value, radix: 16)
        let (mark, width) = digits.count > 4 ? ("\\U", 8) : ("\\u", 4)
        result += mark + String(repeating: "0", count: width - digits.count) + digits
      default:
        if special.contains(scalar) { result += "\\" }
        result.unicodeScalars.append(scalar)
      }
    }
  }
}
