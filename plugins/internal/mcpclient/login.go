package mcpclient

import (
	"context"
	"errors"
	"time"

	"github.com/plugrack/plugrack/plugins/internal/oauth"
)

const challengeTimeout = 20 * time.Second

// Login logs in to the server at spec.URL; see [oauth.Config.Login].
func Login(ctx context.Context, spec Spec, prompt oauth.Prompt) error {
	return secretsOf(spec).Error(login(ctx, spec, prompt))
}

func login(ctx context.Context, spec Spec, prompt oauth.Prompt) error {
	server, err := parseEndpoint(spec.URL)
	if err != nil {
		return err
	}
	var challenge oauth.Challenge
	if spec.OAuth.Endpoints == nil {
		challenge, err = askForChallenge(ctx, spec)
	}
	if err != nil {
		return err
	}
	return spec.OAuth.Login(ctx, server, challenge, prompt)
}

// askForChallenge returns what the server tells a stranger, if it turns one away.
func askForChallenge(ctx context.Context, spec Spec) (oauth.Challenge, error) {
	ctx, cancel := context.WithTimeout(ctx, challengeTimeout)
	defer cancel()
	spec.OAuth = oauth.Config{}
	spec.Hold = nil
	_, err := Check(ctx, spec)
	if status, ok := errors.AsType[*statusError](err); ok {
		return status.challenge, nil
	}
	return oauth.Challenge{}, err
}
