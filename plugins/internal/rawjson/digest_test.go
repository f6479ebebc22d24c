package rawjson

import "testing"

func TestDigestIgnoresLayoutOnly(t *testing.T) {
	same := Digest([]byte(`{"a":9007199254740993,"b":"é"}`))
	if Digest([]byte(`{ "b": "\u00e9", "a": 9007199254740993 }`)) != same {
		t.Error("layout changes the digest")
	}
	if Digest([]byte(`{"a":9007199254740992,"b":"é"}`)) == same {
		t.Error("the last digit does not change the digest")
	}
}
