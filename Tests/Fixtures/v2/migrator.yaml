version: 1
batch_size: 2
tables:
  people:
    fields:
      email: {lookup: {normalize: [lowercase]}}
      age: {bind: row, pad: true}
      card: {into: card_ciphertext}
      note: {format: cryptokit}
      settings: {paths: ["$.pin"]}
  entries: {key_per: user_id, guard: true, context: journal, fields: [body]}
