// Search by word forms and by the vocabulary's synonyms. queue_search.py describes the data.
const TOKEN = /(?:(?:non|pre)[-‐‑– ]+)?[^\P{L}\u3400-\u9fff]+|\d+|[\u3400-\u9fff]/giu;
const MAX_GAP = 5;  // the maximum distance between consecutive words of a phrase

function createSearch(texts, vocabulary) {
  const stems = new Map(vocabulary.stems), groups = new Map(vocabulary.groups), stopWords = new Set(vocabulary.stop_words);
  const words = new Map();  // keyed by their spelling in the texts
  let indexed = 0;

  function parseWord(spelling) {
    const lowercase = spelling.toLowerCase().replace(/[-‐‑– ]+/, "");
    return {lowercase, stem: stems.get(lowercase) ?? lowercase, isUppercase: spelling === spelling.toUpperCase(), texts: []};
  }

  function indexTexts(end) {
    for (end = Math.min(end, texts.length); indexed < end; indexed++) {
      for (const spelling of texts[indexed].match(TOKEN) ?? []) {
        let word = words.get(spelling);
        if (!word) words.set(spelling, word = parseWord(spelling));
        if (word.texts[word.texts.length - 1] !== indexed) word.texts.push(indexed);
      }
    }
  }
  (function indexInBackground() {
    indexTexts(indexed + 4000);
    if (indexed < texts.length) setTimeout(indexInBackground);
  })();

  const getKeys = word => [...new Set([word.stem, word.lowercase]), ...word.isUppercase ? [`^${word.lowercase}`] : []];
  const expandGroup = key => [key, ...groups.get(key) ?? []];
  let byKey = null;
  const slots = new Map();

  // The words that match any of the keys, and the indices of the texts that contain one.
  function getSlot(keys) {
    const name = keys.join();
    if (slots.has(name)) return slots.get(name);
    const matchingWords = new Set(keys.flatMap(key =>
      key[0] === "*" ? [...words.values()].filter(word => word.lowercase.replace(/s$/, "").endsWith(key.slice(1)))
      : key.at(-1) === "*" ? [...words.values()].filter(word => word.lowercase.startsWith(key.slice(0, -1)))
      : byKey.get(key) ?? []));
    const textIndices = new Set();
    for (const word of matchingWords) for (const text of word.texts) textIndices.add(text);
    if (slots.size > 2000) slots.clear();
    slots.set(name, {matchingWords, textIndices, isLabel: keys.every(key => /^\^?(\d+|[a-z])$/.test(key))});
    return slots.get(name);
  }

  function getQuerySlot({lowercase, stem}) {
    const keys = expandGroup(stem);
    if (/^\p{L}{4}/u.test(lowercase)) keys.push(`${lowercase}*`);
    // A form that occurs in no text, such as a plural, falls back to a prefix that does.
    for (let cut = 1; !byKey.has(keys.at(-1)) && !byKey.has(stem) && cut <= 3 && lowercase.length - cut >= 5; cut++) {
      if (byKey.has(lowercase.slice(0, -cut))) keys.push(lowercase.slice(0, -cut));
    }
    return getSlot(keys);
  }

  // The entry whose name matches the most query words, and those words.
  function findLongestEntry(queryTerms) {
    let longest = {matched: []};
    for (const entry of vocabulary.entries) for (const name of entry.names) {
      const matched = [];
      const isMatch = name.every(slot => {
        const keys = vocabulary.slots[slot].flatMap(expandGroup);
        const word = queryTerms.find(word => !matched.includes(word) && getKeys(word).some(key => keys.includes(key)));
        return word && matched.push(word);
      });
      if (isMatch && matched.length > longest.matched.length) longest = {entry, matched};
    }
    return longest;
  }

  // The token indices of a phrase's words, wherever they are within MAX_GAP of each other.
  function findPhraseIndices(phrase, tokens) {
    const hits = phrase.map(slot => tokens.flatMap((word, index) => slot.matchingWords.has(word) ? [index] : []));
    return hits[0].flatMap(first => {
      const indices = [first];
      const isComplete = hits.slice(1).every((candidates, previous) => {
        const isLabelled = phrase[previous].isLabel || phrase[previous + 1].isLabel;
        const distance = index => Math.abs(index - indices[previous]);
        const [nearest] = candidates.filter(index => !indices.includes(index)).sort((a, b) => distance(a) - distance(b));
        return distance(nearest) <= (isLabelled ? 2 : MAX_GAP) && indices.push(nearest);
      });
      return isComplete ? indices : [];
    });
  }

  const getTokens = text => (text.match(TOKEN) ?? []).map(spelling => words.get(spelling));

  // A concept matches by all its query words, anywhere in a statement, or by one of its synonyms.
  function findMatchingTexts({queryTerms, synonyms}) {
    const found = new Set();
    for (const phrase of [queryTerms, ...synonyms]) {
      const [rarest, ...others] = phrase.map(slot => slot.textIndices).sort((a, b) => a.size - b.size);
      for (const text of rarest) {
        if (found.has(text) || !others.every(textIndices => textIndices.has(text))) continue;
        if (phrase === queryTerms || !others.length || findPhraseIndices(phrase, getTokens(texts[text])).length) found.add(text);
      }
    }
    return found;
  }

  function parseConcepts(query) {
    const all = (query.replace(/['’]s\b/gi, "").match(TOKEN) ?? []).slice(0, 40).map(parseWord);
    if (!all.length) return [];
    indexTexts(texts.length);
    if (!byKey) {
      byKey = new Map();
      for (const word of words.values()) for (const key of getKeys(word)) byKey.get(key)?.push(word) ?? byKey.set(key, [word]);
    }
    for (const word of all) word.isUppercase ||= all.length === 1 || word.lowercase.length === 1;
    const concepts = [];
    let rest = all;
    for (let {entry, matched} = findLongestEntry(rest); entry; {entry, matched} = findLongestEntry(rest)) {
      const synonyms = entry.synonyms.map(phrase => phrase.map(slot => getSlot(vocabulary.slots[slot])));
      const queryTerms = matched.map(getQuerySlot);
      // "Hepatitis" and a distant "B" must not match hepatitis B.
      concepts.push({name: entry.name, queryTerms: queryTerms.some(slot => slot.isLabel) ? [getSlot([])] : queryTerms, synonyms: [queryTerms, ...synonyms].map(p => [...p])});
      rest = rest.filter(word => !matched.includes(word));
    }
    const contentWords = rest.filter(word => !stopWords.has(word.lowercase));
    return [...concepts, ...(contentWords.length || concepts.length ? contentWords : rest).map(word => ({queryTerms: [getQuerySlot(word)], synonyms: []}))];
  }

  return query => {
    const unquoted = query.replace(/["“”]([^"“”]*)["“”]/g, " ");
    const concepts = parseConcepts(unquoted), textIndices = concepts.map(findMatchingTexts);
    const literals = [...query.matchAll(/["“”]([^"“”]+)["“”]/g)].map(match => match[1]);
    if (!concepts.length && unquoted.trim()) literals.push(unquoted.trim());
    const patterns = literals.map(literal => new RegExp(literal.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi"));
    return {
      names: concepts.flatMap(concept => concept.name ?? []),
      matches: text => textIndices.every(found => found.has(text)) && patterns.every(pattern => texts[text].search(pattern) >= 0),
      findSpans(text) {
        const matches = patterns.flatMap(pattern => [...texts[text].matchAll(pattern)]);
        if (concepts.length) {
          const all = [...texts[text].matchAll(TOKEN)], tokens = getTokens(texts[text]);
          for (const {queryTerms, synonyms} of concepts) {
            const present = synonyms.filter(phrase => phrase.every(slot => slot.textIndices.has(text)));
            const indices = present.flatMap(phrase => findPhraseIndices(phrase, tokens));
            if (!indices.length) indices.push(...queryTerms.flatMap(slot => findPhraseIndices([slot], tokens)));
            matches.push(...indices.map(index => all[index]));
          }
        }
        return matches.map(match => [match.index, match.index + match[0].length]).sort((a, b) => a[0] - b[0]);
      },
    };
  };
}
