SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA migrator;
CREATE FUNCTION migrator.reject_plaintext() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN RAISE check_violation USING MESSAGE = 'migrator: plaintext may not be written into ' || TG_ARGV[0]; END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE migrator.checkpoints (
    name text NOT NULL,
    record text NOT NULL
);
CREATE TABLE migrator.erasures (
    name text NOT NULL,
    record text NOT NULL
);
CREATE TABLE migrator.history (
    name text NOT NULL,
    record text NOT NULL
);
CREATE TABLE migrator.keys (
    name text NOT NULL,
    record text NOT NULL
);
CREATE TABLE migrator.meta (
    name text NOT NULL,
    record text NOT NULL
);
CREATE TABLE migrator.migrations (
    name text NOT NULL,
    record text NOT NULL
);
CREATE TABLE migrator.tables (
    name text NOT NULL,
    record text NOT NULL
);
CREATE TABLE public.entries (
    id integer NOT NULL,
    user_id integer,
    body text,
    encryption_version smallint DEFAULT 0 NOT NULL
);
CREATE TABLE public.people (
    id integer NOT NULL,
    email text,
    age text,
    card text,
    note bytea,
    settings text,
    encryption_version smallint DEFAULT 0 NOT NULL,
    email_bidx text,
    card_ciphertext text
);
CREATE TABLE public.user_keys (
    user_id bigint NOT NULL,
    wrapped_dek text NOT NULL,
    kek_kdf text NOT NULL,
    kdf_salt text NOT NULL,
    kdf_params text NOT NULL,
    scheme_version integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);
INSERT INTO migrator.history VALUES ('2026-12-29T16:59:13.834Z fff20005', '{"command":"run","counts":{},"failedAuthentications":0,"id":"fff20005","keyID":"e762b7994e014971","notes":[],"status":"stopped","time":"2026-12-29T16:59:13.834Z","user":"root"}');
INSERT INTO migrator.history VALUES ('2026-12-29T16:59:14.119Z 9cce1203', '{"command":"run","counts":{"encrypted":23,"excluded":1,"null":5,"sealed":23},"failedAuthentications":0,"id":"9cce1203","keyID":"e762b7994e014971","notes":[],"status":"done","time":"2026-12-29T16:59:14.119Z","user":"root"}');
INSERT INTO migrator.history VALUES ('2026-12-29T16:59:14.300Z 46c99bd5', '{"command":"keys init","counts":{},"failedAuthentications":0,"id":"46c99bd5","keyID":"e762b7994e014971","notes":["wrapped the given key, e762b7994e014971, under a passphrase and a recovery code"],"status":"done","time":"2026-12-29T16:59:14.300Z","user":"root"}');
INSERT INTO migrator.history VALUES ('2026-12-29T16:59:14.757Z 1fbf6029', '{"command":"rotate","counts":{"excluded":1,"null":5,"rewrapped":3,"rotated":23,"sealed":23},"failedAuthentications":0,"id":"1fbf6029","keyID":"3d23db2d4eb53632","notes":["from the key e762b7994e014971"],"status":"done","time":"2026-12-29T16:59:14.757Z","user":"root"}');
INSERT INTO migrator.keys VALUES ('69776d35', '{"checksum":"5db3f013e8e94a4a","createdAt":"2026-12-29T16:59:14.357Z","ephemeralKey":"3059301306072a8648ce3d020106082a8648ce3d030107034200046caa799726533cdeaf13ec93d6b21d7808fc5bf69d5065029599931372706953c35221b4d6ff01817c2afa27bc4cc4d7e9dd97cca9cfca3ec17f73c4bce12d3a","id":"69776d35","kdf":{"costs":{"lanes":1,"memoryKiB":65536,"passes":3},"name":"argon2id","salt":"82c96b095a44625b92cd00e7bed0231b"},"kind":"passphrase","mac":"4c0b04326293c11eeb4cdfd871db71eed7c746770310ebc953da3d2fb4d9803f","publicKey":"3059301306072a8648ce3d020106082a8648ce3d03010703420004486ca00cce497e6bc08bbb220d6b4db28c028af50bedd8be4c065527884a868f9712f2bf96c9b3e75f8383cc177357a87be4804aa03fff9d0c20973468424124","voucher":"55aeb0bbe6465011cc379843056d4f59831810e1d2fde822fe68809e5c96dc55","wrappedKey":"{\"v\":1,\"alg\":\"AES-GCM-256\",\"kid\":\"12f576c963493117\",\"iv\":\"iBbEMlxMXClpXUuF\",\"ct\":\"h52TUsEmlsoz2HXaGyrpERJJdCD8FkLAAHKkTkl_wZM\",\"tag\":\"eauSNoc19JP6akIWLGPwWQ\",\"aad\":\"c2xvdCBkYXRhIGtleQBibG9i\",\"t\":\"blob\"}","wrappedPrivateKey":"{\"v\":1,\"alg\":\"AES-GCM-256\",\"kid\":\"36f9f57374b9c88b\",\"iv\":\"viCqAgvdcmB21-Py\",\"ct\":\"L-YXJM0ezbE4w88JefhgDfs0qypoPpgrONhl4bNzQw_pZGVNOqPvVdzVuQipkIQEPAvKKEU0Mpb1y6fMIFNB6CuDY4_tVtHhoCbeGaGRO-YHNjGNxOceD2TrN4--yVbfalOhjnRPK5WOOLc4iTvzpq6Qcgeo3eKzrQ\",\"tag\":\"T4GiJDtaTxPMvXk8RZ5CSQ\",\"aad\":\"c2xvdCBwcml2YXRlIGtleSAyAGJsb2I\",\"t\":\"blob\"}"}');
INSERT INTO migrator.keys VALUES ('22fa3c45', '{"checksum":"8ba3cdf1179eac24","createdAt":"2026-12-29T16:59:14.538Z","ephemeralKey":"3059301306072a8648ce3d020106082a8648ce3d03010703420004ebf47123a681f4cec3730292baa56920832a2d97ab3f84b64a543218135743952ca6e6ec9776819a0e18bd51313143062a4722aeaf0822bcc68a1a3ca747f49a","id":"22fa3c45","kdf":{"costs":{"lanes":1,"memoryKiB":65536,"passes":3},"name":"argon2id","salt":"5bfc5709f9074bf31e29aef87fdf4e5c"},"kind":"recovery","mac":"1ccd7ae197582e646bfc6e646648df023b484ba09ed3c6077de48f38d58ccf94","publicKey":"3059301306072a8648ce3d020106082a8648ce3d0301070342000442c3f78e66c16b856a47e6efac69c5c6521ec1e6d286443e465ab6acd3a63a11afc58b430eca921c4a81e3e0a16f760d51bc3e32ee62a9e75a39819c16fe00e9","voucher":"fb8e09629f620a1c9adf02ca1503c199f5b278c6619ecd3c7f2e71bce72dd336","wrappedKey":"{\"v\":1,\"alg\":\"AES-GCM-256\",\"kid\":\"1c35436033a94720\",\"iv\":\"8zQ0gclksTGVrhsq\",\"ct\":\"W9X6uSjoJL7eck1Dt_Sh065bzb6tXBxAp4e5nSqSG_Q\",\"tag\":\"uuRV8fHXfkh6QxAO6oYQxg\",\"aad\":\"c2xvdCBkYXRhIGtleQBibG9i\",\"t\":\"blob\"}","wrappedPrivateKey":"{\"v\":1,\"alg\":\"AES-GCM-256\",\"kid\":\"a5481398e5122766\",\"iv\":\"2ZlH5ygKTXjb9Bap\",\"ct\":\"-hyC8WhrzmdhfY7Fjzun_cPCJSaSvUytr7a4krPqbm2M8i1Wiym4CrL1gSsyJ80KP8sd8yXtL2jfo7QMp9YStYBP0VYyE5_wY6T702A6dSby8YNHxUJkqN-Qb1MY0FUqNIHO39TZ2Cw11u42Wk_36DEL6qMjGj05Pw\",\"tag\":\"wwexZgdoTXRiACMXj-7RUA\",\"aad\":\"c2xvdCBwcml2YXRlIGtleSAyAGJsb2I\",\"t\":\"blob\"}"}');
INSERT INTO migrator.meta VALUES ('format', '{"version":2}');
INSERT INTO migrator.meta VALUES ('key', '{"earlier":[{"id":"e762b7994e014971","retiredAt":"2026-12-29T16:59:14.904Z","since":"2026-12-29T16:59:13.905Z","wrapped":"{\"v\":1,\"alg\":\"AES-GCM-256\",\"kid\":\"b37cda3da1acd6c1\",\"iv\":\"UJHnhQTS3tK3CqJx\",\"ct\":\"HiHVLZnKG1OPnOEp8Zwo5bG49_iFyY2ab4Inj3hQhVc\",\"tag\":\"fUDyk9N2s6beRMi3SmjfRA\",\"aad\":\"ZWFybGllciBrZXkAYmxvYg\",\"t\":\"blob\"}"}],"hasUntrackedValues":false,"id":"3d23db2d4eb53632","lookupKeyID":"1cf39eb72d121f3f","seals":19,"since":"2026-12-29T16:59:14.823Z","wrappedLookupKey":"{\"v\":1,\"alg\":\"AES-GCM-256\",\"kid\":\"b37cda3da1acd6c1\",\"iv\":\"ZNFf6MbISKjMb8CK\",\"ct\":\"P_vqUZTZ4HvAZR3HeQHvtWXSiaa-_kCQVHqGDidtPuo\",\"tag\":\"fKY31cBzSW8EzBFsTOPmsg\",\"aad\":\"bG9va3VwIDIAYmxvYg\",\"t\":\"blob\"}"}');
INSERT INTO migrator.meta VALUES ('owner_keys', '{"hasUntrackedValues":false,"isAdopted":false,"name":{"name":"user_keys","schema":"public"},"owesScrub":false}');
INSERT INTO migrator.meta VALUES ('seal', '{"mac":"bd25ab1775a2cafab29407a0b16f75a172518adc9961ed672a18d5bfff80b234"}');
INSERT INTO migrator.migrations VALUES ('1', '{"fields":["people.email","people.age","people.card","people.note","people.settings","entries.body"],"finishedAt":"2026-12-29T16:59:14.232Z","id":1,"snapshot":{"bytes":826,"database":"postgres (oid 5) in the cluster 7724771634547188654","directory":"/tmp/fixture.lZL5/snapshots","file":"migration-1-bcde6d33cc94.snapshot","id":"bcde6d33cc945eda0c98aa999d87ad99","keyID":"e762b7994e014971","rows":9,"status":"ready","version":2},"startedAt":"2026-12-29T16:59:13.906Z","status":"done"}');
INSERT INTO migrator.tables VALUES ('2', '{"edits":[{"fields":[],"isUndo":false,"kind":"versionColumn","name":"encryption_version"},{"fields":[],"isUndo":false,"kind":"guard","name":"migrator_guard_2","trigger":{"columns":["body"],"conditionalColumns":[],"prefixes":{},"versionColumn":"encryption_version"}}],"fields":[{"bind":"column","column":"body","context":"journal.body","foreign":"report","holdsLookalikes":false,"isListed":true,"isRollingBack":false,"migration":1,"originalType":{"base":"text","encoding":"text","sql":"text"},"plaintext":"kept","rowKey":["id"]}],"id":2,"isGuarded":true,"key":["id"],"name":{"name":"entries","schema":"public"},"owed":[],"ownerColumn":"user_id","scrub":{"shortfalls":[],"time":"2026-12-29T16:59:14.955Z"},"validation":{"fields":{"body":{"sealed":4}},"rows":4,"time":"2026-12-29T16:59:14.232Z"},"versionColumn":"encryption_version"}');
INSERT INTO migrator.tables VALUES ('1', '{"edits":[{"fields":["email"],"isUndo":false,"kind":"widen","name":"email","type":{"base":"character varying","encoding":"text","sql":"character varying(40)"}},{"fields":["age"],"isUndo":false,"kind":"widen","name":"age","type":{"base":"integer","encoding":"int","sql":"integer"}},{"fields":["note"],"isBinary":true,"isUndo":false,"kind":"widen","name":"note","type":{"base":"text","encoding":"text","sql":"text"}},{"fields":[],"isUndo":false,"kind":"versionColumn","name":"encryption_version"},{"fields":["email"],"isUndo":false,"kind":"textColumn","name":"email_bidx"},{"fields":["card"],"isUndo":false,"kind":"textColumn","name":"card_ciphertext"},{"fields":["email"],"index":{"isUnique":true,"terms":["\"email_bidx\""]},"isUndo":false,"kind":"index","name":"people_email_bidx_key_d7c09a"}],"fields":[{"bind":"column","column":"email","context":"people.email","foreign":"report","holdsLookalikes":false,"indexColumn":"email_bidx","isListed":true,"isRollingBack":false,"lookup":{"normalize":["lowercase"]},"migration":1,"originalType":{"base":"character varying","encoding":"text","sql":"character varying(40)"},"plaintext":"kept","rowKey":["id"]},{"bind":"row","column":"age","context":"people.age","foreign":"report","holdsLookalikes":false,"isListed":true,"isRollingBack":false,"migration":1,"originalType":{"base":"integer","encoding":"int","sql":"integer"},"pad":32,"plaintext":"kept","rowKey":["id"]},{"bind":"column","column":"card","context":"people.card","foreign":"report","holdsLookalikes":false,"isFilled":true,"isListed":true,"isRollingBack":false,"migration":1,"originalType":{"base":"text","encoding":"text","sql":"text"},"plaintext":"kept","rowKey":["id"],"twin":"card_ciphertext"},{"bind":"none","column":"note","context":"people.note","foreign":"report","holdsLookalikes":false,"isListed":true,"isRollingBack":false,"library":{"column":"note","isSettled":true,"settings":{"downcases":false,"encoding":"raw","isDeterministic":false,"name":"cryptokit"},"table":"people"},"migration":1,"originalType":{"base":"text","encoding":"text","sql":"text"},"plaintext":"kept","rowKey":["id"]},{"bind":"column","column":"settings","context":"people.settings","foreign":"report","holdsLookalikes":false,"isListed":true,"isRollingBack":false,"migration":1,"originalType":{"base":"text","encoding":"text","sql":"text"},"paths":["$.pin"],"plaintext":"kept","rowKey":["id"]}],"id":1,"isGuarded":false,"key":["id"],"name":{"name":"people","schema":"public"},"owed":[],"scrub":{"shortfalls":[],"time":"2026-12-29T16:59:14.955Z"},"validation":{"fields":{"age":{"null":1,"sealed":4},"card":{"null":1,"sealed":4},"email":{"null":1,"sealed":4},"note":{"null":1,"sealed":4},"settings":{"excluded":1,"null":1,"sealed":3}},"rows":5,"time":"2026-12-29T16:59:14.232Z"},"versionColumn":"encryption_version"}');
INSERT INTO public.entries VALUES (1, 1, '{"v":1,"alg":"AES-GCM-256","kid":"b5c570aa602e957c","iv":"OvOsFBOWkr1rp8KV","ct":"Eunnm0wP","tag":"HKwICrAgtjYppTsCGH0Yjw","aad":"am91cm5hbC5ib2R5AHRleHQ"}', 1);
INSERT INTO public.entries VALUES (2, 2, '{"v":1,"alg":"AES-GCM-256","kid":"508c72f351a2085d","iv":"3ZPwzKNV2-sl9-cX","ct":"ZPXqY6aG","tag":"E42WKrm7DbFXgYnM2m9lCQ","aad":"am91cm5hbC5ib2R5AHRleHQ"}', 1);
INSERT INTO public.entries VALUES (3, 3, '{"v":1,"alg":"AES-GCM-256","kid":"d0214b9af528e7be","iv":"q1VfrOKEXolm8PcL","ct":"T6I7ENfz","tag":"NxNAiUvEuYziRUR_BYH2VA","aad":"am91cm5hbC5ib2R5AHRleHQ"}', 1);
INSERT INTO public.entries VALUES (4, 2, '{"v":1,"alg":"AES-GCM-256","kid":"508c72f351a2085d","iv":"bpaHQ8Aghz_QAatj","ct":"O2e-mVCh","tag":"Zzb4SeWfe9H8LxcJv1MKeg","aad":"am91cm5hbC5ib2R5AHRleHQ"}', 1);
INSERT INTO public.people VALUES (1, '{"v":1,"alg":"AES-GCM-256","kid":"3d23db2d4eb53632","iv":"ZKySbvi17St51i9f","ct":"QjJJAKeIOblHif_fdjxzI5N3ULA","tag":"02kbSfxVgUpleJUCKhRG6Q","aad":"cGVvcGxlLmVtYWlsAHRleHQ"}', '{"v":1,"alg":"AES-GCM-256-PAD","kid":"3d23db2d4eb53632","iv":"ONwE7jqamJy3oYvk","ct":"pdu9w81_oi_0qbhUNEkSIf6Z1iNoyWaFa-aoQSr0JMw","tag":"zYry6femxZMhPovmYOYK2A","aad":"cGVvcGxlLmFnZQBpbnQrcGFkADE","t":"int+pad"}', 'hush 1', '\x49172f299b64742f0da4f900aed035661c610b96f503d29d685dafb1b03e0202b49650c99f', '{"pin": "{\"v\":1,\"alg\":\"AES-GCM-256\",\"kid\":\"3d23db2d4eb53632\",\"iv\":\"2Kun8_z-PWwvERBh\",\"ct\":\"idAlXVxL\",\"tag\":\"1j3Om22PoVXSXtSB008JTA\",\"aad\":\"cGVvcGxlLnNldHRpbmdzAHRleHQAJC5waW4\",\"sp\":\"MGVpn_-uJkMj6cqPmAkaIP1M97y8Hqdsod69g6nkf9NOS-dT39jllA\"}", "theme": "dark"}', 1, '665be2b7bf572cafe68a3fd9ddd7ce524bc853e7004a39ee51e2f59e5384741a', '{"v":1,"alg":"AES-GCM-256","kid":"3d23db2d4eb53632","iv":"tBGJ4sX1ZofT5Z6j","ct":"BciqjX7F","tag":"wNWC0eMGdl3d05-QbAiLxw","aad":"cGVvcGxlLmNhcmQAdGV4dA"}');
INSERT INTO public.people VALUES (2, '{"v":1,"alg":"AES-GCM-256","kid":"3d23db2d4eb53632","iv":"j2mjDtV4U1pi_iML","ct":"n-4aeLFi-rAtQKQMg4jtsjvSz-M","tag":"ITTynL0nu8qr-uzIjMXfuA","aad":"cGVvcGxlLmVtYWlsAHRleHQ"}', NULL, '', '\x52ab59bbb235f7a479242562bf76062beaae7bdf7a65e5c4594bef653fb588a2', '{"pin": "{\"v\":1,\"alg\":\"AES-GCM-256\",\"kid\":\"3d23db2d4eb53632\",\"iv\":\"5c3sFaAZjDWLyqO7\",\"ct\":\"a-FCmA\",\"tag\":\"-ARcbDvCa8hF1ApKOZ2oCQ\",\"aad\":\"cGVvcGxlLnNldHRpbmdzAGpzb24AJC5waW4\",\"t\":\"json\"}"}', 1, '9c352ede1d3468125890f7e265b9a1ad25d32ba033cc7f5748babe5de9f60763', '{"v":1,"alg":"AES-GCM-256","kid":"3d23db2d4eb53632","iv":"M3wyvKeakDeo8qIm","ct":"","tag":"afaIIR_EmXZuU-NmTbctbg","aad":"cGVvcGxlLmNhcmQAdGV4dA"}');
INSERT INTO public.people VALUES (3, NULL, '{"v":1,"alg":"AES-GCM-256-PAD","kid":"3d23db2d4eb53632","iv":"V-7ae6Z-SPeYI3qD","ct":"QZRKzkp-NuFpfKXnimv4IKSaas0gl2vdj12SJ_v077c","tag":"SYldrKFerMxgzQ8UM_ARJw","aad":"cGVvcGxlLmFnZQBpbnQrcGFkADM","t":"int+pad"}', 'hush 3', NULL, NULL, 1, NULL, '{"v":1,"alg":"AES-GCM-256","kid":"3d23db2d4eb53632","iv":"bPQNxplS6hFkvRmK","ct":"ejv4qtRv","tag":"UUQwUBTQ9nnu55JvFLRUZQ","aad":"cGVvcGxlLmNhcmQAdGV4dA"}');
INSERT INTO public.people VALUES (4, '{"v":1,"alg":"AES-GCM-256","kid":"3d23db2d4eb53632","iv":"-tlUUEPfuBkdi2BG","ct":"nVViUWq9eOl22rW6Q5i0yKmH-1VM","tag":"ViJuPgOk51Be0GiGXzbe5g","aad":"cGVvcGxlLmVtYWlsAHRleHQ"}', '{"v":1,"alg":"AES-GCM-256-PAD","kid":"3d23db2d4eb53632","iv":"s17pCMegNNFAUoth","ct":"B18T1AnOMdygikE5IdnAh6LMHILVNKAooVHSu8jMTpI","tag":"F0l3gtnL9qPTkEAalwGHZg","aad":"cGVvcGxlLmFnZQBpbnQrcGFkADQ","t":"int+pad"}', 'hush 4', '\x938886e584c218fb10566ffaeceff645481fa732fb30aa2a6801c341dedfeb56e141', '{}', 1, '589402ce98ff209440228ae95e03ff47a5457d5f73a2e492c0680e47126df4d0', '{"v":1,"alg":"AES-GCM-256","kid":"3d23db2d4eb53632","iv":"k7Bth4rDbSjTI9rV","ct":"jPh6UtJn","tag":"UrEZqwllKjJs8FybbcaHdQ","aad":"cGVvcGxlLmNhcmQAdGV4dA"}');
INSERT INTO public.people VALUES (5, '{"v":1,"alg":"AES-GCM-256","kid":"3d23db2d4eb53632","iv":"KWKZijSTW1Ru-GlJ","ct":"-sU0g5xShO78MkjhvR1uXTpm4aJu","tag":"IAvtANF2qYeMJk_n8hNX0Q","aad":"cGVvcGxlLmVtYWlsAHRleHQ"}', '{"v":1,"alg":"AES-GCM-256-PAD","kid":"3d23db2d4eb53632","iv":"6HHXHHY0RQwY3Z7x","ct":"6RLh98n6l0cDFHjEiLSwHYD910FXcHQTHSExJ6i1cDw","tag":"u3EkY51vbRYGUmqMef1hhw","aad":"cGVvcGxlLmFnZQBpbnQrcGFkADU","t":"int+pad"}', NULL, '\x1b33f9d6241f0f2f2fdf2be97303a2b3942afccdd3520f5017e1abb1c873173c67a5', '{"pin": "{\"v\":1,\"alg\":\"AES-GCM-256\",\"kid\":\"3d23db2d4eb53632\",\"iv\":\"WzA0PGGh25mgq2kK\",\"ct\":\"GBmk4Rci\",\"tag\":\"aPSTn-KiketE-9j2B2xSZA\",\"aad\":\"cGVvcGxlLnNldHRpbmdzAHRleHQAJC5waW4\"}"}', 1, 'e675d85311e5b23007b733fabe05fd20cb324be5f941ed188005ac22d2d627b4', NULL);
INSERT INTO public.user_keys VALUES (1, '{"dek":"b5c570aa602e957c","v":1,"alg":"AES-GCM-256","kid":"b37cda3da1acd6c1","iv":"oyh6HQ2JZ-h-yBQI","ct":"ehBsZIsvQPZohF4HZw-jSdrJji5SDstHe6OsECEW0VU","tag":"IGoMC5DD-p59cLpQxcw9zA","aad":"dXNlcl9rZXlzAGJsb2IAMQ","t":"blob","earlier":[{"dek":"ac3b54599fa1b637","v":1,"alg":"AES-GCM-256","kid":"659873444c343fb1","iv":"8qRLh6qkwcFDkN-I","ct":"WtLY4Zbz93T5BtLEEFXnjdI-R5LigdJ3NINJ4kyJ1r8","tag":"WuHESPaWaP0etp_3-I2O7w","aad":"ZWFybGllciBvd25lciBrZXkAYmxvYg","t":"blob"}]}', 'hkdf-sha256', '', '{"kid":"3d23db2d4eb53632"}', 1, '2026-12-29 16:59:14.189+00', '2026-12-29 16:59:14.834+00');
INSERT INTO public.user_keys VALUES (2, '{"dek":"508c72f351a2085d","v":1,"alg":"AES-GCM-256","kid":"b37cda3da1acd6c1","iv":"MIzAmr6xt59-aXfm","ct":"7F8xhsKzG65Oi23sT9GoDtfvYNSKSW0MxNecJn8heMA","tag":"C_M5fBczlgy-ZZ6rqbrtLw","aad":"dXNlcl9rZXlzAGJsb2IAMg","t":"blob","earlier":[{"dek":"c85730e7c2d31308","v":1,"alg":"AES-GCM-256","kid":"48bdb80321edef48","iv":"gNAgcMb4wBvC7_0p","ct":"--mqy2zpecEni87HDWlb7JCJB-Lrud47gjz5NjOartI","tag":"oLesFy87FkJ64XEkWRb8Ag","aad":"ZWFybGllciBvd25lciBrZXkAYmxvYg","t":"blob"}]}', 'hkdf-sha256', '', '{"kid":"3d23db2d4eb53632"}', 1, '2026-12-29 16:59:14.189+00', '2026-12-29 16:59:14.834+00');
INSERT INTO public.user_keys VALUES (3, '{"dek":"d0214b9af528e7be","v":1,"alg":"AES-GCM-256","kid":"b37cda3da1acd6c1","iv":"dUanHzA2oRWEhkwo","ct":"Qj7n5edRP63VvLUAx_mGnWiQSIvVJ_2SIpeQrNLMAgI","tag":"c5yTsZ5y-VW8JfsASB4ixQ","aad":"dXNlcl9rZXlzAGJsb2IAMw","t":"blob","earlier":[{"dek":"4c1c0a198c1158dc","v":1,"alg":"AES-GCM-256","kid":"05d122232664fa47","iv":"PhcDmyfIN9BDZHSV","ct":"D80g4sMiUJzPkMg5LdMUZDV05dACgdI3CGjmZkYLnXI","tag":"WROvarsFvzwqknbiPodYLw","aad":"ZWFybGllciBvd25lciBrZXkAYmxvYg","t":"blob"}]}', 'hkdf-sha256', '', '{"kid":"3d23db2d4eb53632"}', 1, '2026-12-29 16:59:14.192+00', '2026-12-29 16:59:14.836+00');
ALTER TABLE ONLY migrator.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (name);
ALTER TABLE ONLY migrator.erasures
    ADD CONSTRAINT erasures_pkey PRIMARY KEY (name);
ALTER TABLE ONLY migrator.history
    ADD CONSTRAINT history_pkey PRIMARY KEY (name);
ALTER TABLE ONLY migrator.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (name);
ALTER TABLE ONLY migrator.meta
    ADD CONSTRAINT meta_pkey PRIMARY KEY (name);
ALTER TABLE ONLY migrator.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (name);
ALTER TABLE ONLY migrator.tables
    ADD CONSTRAINT tables_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.people
    ADD CONSTRAINT people_email_key UNIQUE (email);
ALTER TABLE ONLY public.people
    ADD CONSTRAINT people_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.user_keys
    ADD CONSTRAINT user_keys_pkey PRIMARY KEY (user_id);
CREATE UNIQUE INDEX people_email_bidx_key_d7c09a ON public.people USING btree (email_bidx);
CREATE INDEX user_keys_substr_idx ON public.user_keys USING btree (substr(wrapped_dek, 9, 16));
CREATE TRIGGER migrator_guard_2_insert AFTER INSERT ON public.entries FOR EACH ROW WHEN (((new.encryption_version = 1) AND (NOT ((new.body COLLATE "C") ~~ '{%"AES-GCM-256"%}'::text)))) EXECUTE FUNCTION migrator.reject_plaintext('an encrypted row of entries (body)');
CREATE TRIGGER migrator_guard_2_update AFTER UPDATE ON public.entries FOR EACH ROW WHEN (((NOT ((new.body COLLATE "C") ~~ '{%"AES-GCM-256"%}'::text)) AND (new.body IS DISTINCT FROM old.body) AND (((old.body COLLATE "C") ~~ '{%"AES-GCM-256"%}'::text) OR ((1 = old.encryption_version) OR (1 = new.encryption_version))))) EXECUTE FUNCTION migrator.reject_plaintext('an encrypted row of entries (body)');
ALTER TABLE public.user_keys ENABLE ROW LEVEL SECURITY;
