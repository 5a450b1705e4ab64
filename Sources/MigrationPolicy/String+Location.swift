extension String {
  /// Whether it is a URL, perhaps with a driver's name as SQLAlchemy writes it, or libpq's `host=… dbname=…`.
  package var isPostgresLocation: Bool {
    let start = drop { $0 == " " }.prefix { $0.isLetter }
    let rest = self[start.endIndex...]
    if ["postgres", "postgresql"].contains(start) {
      return rest.hasPrefix("://") || (rest.hasPrefix("+") && rest.contains("://"))
    }
    return ["host", "hostaddr", "port", "dbname", "user", "password", "service", "sslmode"].contains(start)
      && rest.first { $0 != " " } == "="
  }

  /// Taken for a path or a name, such a text would be printed in an error, password and all.
  package var looksLikeConnectionString: Bool {
    let text = lowercased().filter { !$0.isWhitespace }
    let hasLogin = text.drop { $0 != ":" }.contains("@")
    return hasLogin || ["://", "password=", "pwd="].contains { text.firstRange(of: $0) != nil }
  }
}
