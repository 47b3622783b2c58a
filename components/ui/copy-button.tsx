'use client';

import { Check, Copy } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { toast } from 'sonner';
import { Button } from './button';

const CONFIRM_MS = 1500;

export function CopyButton({ text, label, className }: { text: string; label: string; className?: string }): ReactNode {
  const [copied, setCopied] = useState(false);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
      setTimeout(() => setCopied(false), CONFIRM_MS);
    } catch {
      toast.error('The browser allows copying only over HTTPS or on localhost. Select the text instead.');
    }
  }

  return (
    <Button
      variant="ghost"
      size="sm"
      icon={copied ? Check : Copy}
      aria-label={copied ? 'Copied' : label}
      className={className}
      onClick={() => void copy()}
    />
  );
}
