"""Contrast rules. Each is defined once, and serves verifier and synthesizer alike."""
