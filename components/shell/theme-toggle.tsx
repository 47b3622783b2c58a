'use client';

import { Moon, Sun } from 'lucide-react';
import { useTheme } from 'next-themes';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';

export function ThemeToggle(): ReactNode {
  const { resolvedTheme, systemTheme, setTheme } = useTheme();
  const other = resolvedTheme === 'dark' ? 'light' : 'dark';
  return (
    <Button
      variant="ghost"
      icon={other === 'dark' ? Moon : Sun}
      aria-label={`Switch to the ${other} theme`}
      // Choosing what the system has goes back to following it.
      onClick={() => setTheme(other === systemTheme ? 'system' : other)}
    />
  );
}
