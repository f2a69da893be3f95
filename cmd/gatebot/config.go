package main

import "gatebot/internal/config"

// loadConfig reads the config that --config names, or else finds one.
func (a *app) loadConfig() (*config.Config, error) {
	cfg, err := config.Load(a.configPath)
	if err != nil {
		return nil, usageError{err}
	}
	for _, warning := range cfg.Warnings {
		a.log.Warn(warning)
	}
	return cfg, nil
}
